# The kernels, by stage. <stage>/<name>.pyx is built as sklearn_c45._kernels.<stage>.<name>,
# and <name>.pxd is cimported by that name; either may be absent. A stage uses only
# earlier ones.
stages = {
  'basics': [
    'buffer',
    'impurity',
    'interrupts',
    'simd',
    'tolerances',
    'worker_pool',
  ],
  'data': [
    'dataset',
    'encoding',
    'factorize',
    'table',
    'weighted_dataset',
  ],
  'model': [
    'importances',
    'paths',
    'tree',
    'values',
  ],
  'growing': [
    'blocks',
    'branching',
    'cases',
    'categories',
    'chance',
    'cuts',
    'grouping',
    'grow',
    'histograms',
    'partition',
    'settings',
    'split',
    'splitter',
    'stopping',
    'sweep',
    'thresholds',
    'two_groups',
  ],
  'pruning': [
    'class_sums',
    'collapse',
    'error_based',
    'estimates',
    'pessimistic',
    'raising',
    'rerouting',
    'validation',
    'weakest_links',
  ],
  'values': [
    'calibration',
  ],
  'predicting': [
    'predict',
    'traversal',
  ],
  'explaining': [
    'destinations',
    'quadrature',
    'scores',
    'shapley',
  ],
  'rules': [
    'atoms',
    'bits',
    'conditions',
    'costs',
    'covers',
    'matching',
    'ordering',
    'pool',
    'selection',
  ],
}

fs = import('fs')
package = 'sklearn_c45/_kernels'
checked = get_option('checked')

# Directives are arguments because a "# cython:" comment does not reach the inline
# functions of another file.
cython_args = [
  '-X', 'language_level=3',
  '-X', 'boundscheck=' + (checked ? 'True' : 'False'),
  '-X', 'wraparound=False',
  '-X', 'initializedcheck=False',
  '-X', 'cdivision=True',
  '-X', 'auto_pickle=False',
  '-X', 'binding=False',
  '-I', meson.current_build_dir(),
  '--shared', 'sklearn_c45._kernels.memory_views',
]

# Fused multiply-adds would make the last bits differ from one processor to another.
cpp_args = meson.get_compiler('cpp').get_supported_arguments(
  '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math',
)
if checked
  cpp_args += '-D_GLIBCXX_ASSERTIONS'
endif

# Cython's support code for array views is built once, not once for each kernel.
runtime = custom_target(
  output: 'memory_views.cpp',
  command: [
    meson.get_compiler('cython').cmd_array(), '-3', '--cplus',
    '--generate-shared=@OUTPUT@',
  ],
)
py.extension_module('memory_views', runtime, subdir: package, install: true)

foreach stage, names : stages
  folder = package / stage
  foreach name : names
    path = stage / name
    if fs.exists(path + '.pxd')
      configure_file(
        input: path + '.pxd', output: name + '.pxd', build_subdir: folder, copy: true,
      )
    endif
    if fs.exists(path + '.pyx')
      module = (folder / name).replace('/', '.')
      py.extension_module(
        name,
        path + '.pyx',
        cython_args: cython_args + ['--module-name', module],
        cpp_args: cpp_args,
        include_directories: stages.keys(),
        subdir: folder,
        install: true,
      )
    endif
  endforeach
endforeach
