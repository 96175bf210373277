# A .pxd is cimported as sklearn_c45._kernels.<name>; a .pyx is built as that module.
headers = [
  'atoms',
  'bits',
  'blocks',
  'buffer',
  'cases',
  'categories',
  'choosing',
  'comparing',
  'covers',
  'crew',
  'cuts',
  'dataset',
  'encoding',
  'estimates',
  'grouping',
  'histograms',
  'information',
  'interrupts',
  'offer',
  'outcomes',
  'partition',
  'paths',
  'quadrature',
  'raising',
  'rerouting',
  'rule_pool',
  'sample',
  'settings',
  'simd',
  'sweep',
  'table',
  'tallying',
  'targets',
  'thresholds',
  'tree',
  'walk',
]
kernels = [
  'atoms',
  'categories',
  'choosing',
  'collapse',
  'covers',
  'crew',
  'cuts',
  'dataset',
  'destinations',
  'encoding',
  'error_based',
  'factorize',
  'grouping',
  'grow',
  'histograms',
  'importances',
  'information',
  'interrupts',
  'outcomes',
  'partition',
  'paths',
  'pessimistic',
  'predict',
  'raising',
  'rerouting',
  'rule_costs',
  'rule_matching',
  'rule_order',
  'rule_pool',
  'rule_selection',
  'sample',
  'scores',
  'shapley',
  'simd',
  'table',
  'targets',
  'thresholds',
  'tree',
  'validation',
  'walk',
  'weakest_links',
]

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

foreach name : headers
  configure_file(
    input: name + '.pxd', output: name + '.pxd', build_subdir: package, copy: true,
  )
endforeach

# Cython's support code for array views is built once, not once for each kernel.
runtime = custom_target(
  output: 'memory_views.cpp',
  command: [
    meson.get_compiler('cython').cmd_array(), '-3', '--cplus',
    '--generate-shared=@OUTPUT@',
  ],
)
py.extension_module('memory_views', runtime, subdir: package, install: true)

foreach name : kernels
  py.extension_module(
    name,
    name + '.pyx',
    cython_args: cython_args + ['--module-name', 'sklearn_c45._kernels.' + name],
    cpp_args: cpp_args,
    subdir: package,
    install: true,
  )
endforeach
