"""
A textbook tree on categories
=============================

The fifteen loan applications of Li Hang's *Statistical Learning Methods*. Text needs no
encoder, in any script.
"""

# %%
import numpy as np

from sklearn_c45 import C45Classifier, export_text

columns = ["年龄", "有工作", "有房子", "信贷"]  # age, has a job, owns a house, credit
applications = """
    青年 否 否 一般 否
    青年 否 否 好 否
    青年 是 否 好 是
    青年 是 是 一般 是
    青年 否 否 一般 否
    中年 否 否 一般 否
    中年 否 否 好 否
    中年 是 是 好 是
    中年 否 是 非常好 是
    中年 否 是 非常好 是
    老年 否 是 非常好 是
    老年 否 是 好 是
    老年 是 否 好 是
    老年 是 否 非常好 是
    老年 否 否 一般 否
"""
table = np.reshape(applications.split(), (15, 5))
X, y = table[:, :-1], table[:, -1]

# %%
# Owning a house has the best gain ratio. Among those without one, a job decides.
model = C45Classifier().fit(X, y)
print(export_text(model, feature_names=columns))
