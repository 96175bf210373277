# The kernels, by folder. <name>.pyx is built as sklearn_c45._kernels.<name>, and
# <name>.pxd is cimported by that name; either may be absent.
stages = {
  'basics': [
    'buffer',
    'comparing',
    'crew',
    'information',
    'interrupts',
    'simd',
    'tree',
  ],
  'data': [
    'dataset',
    'encoding',
    'factorize',
    'sample',
    'table',
  ],
  'growing': [
    'blocks',
    'cases',
    'categories',
    'chance',
    'choosing',
    'cuts',
    'grouping',
    'grow',
    'histograms',
    'offer',
    'partition',
    'settings',
    'sweep',
    'targets',
    'thresholds',
    'two_groups',
  ],
  'pruning': [
    'collapse',
    'error_based',
    'estimates',
    'pessimistic',
    'raising',
    'rerouting',
    'tallying',
    'validation',
    'weakest_links',
  ],
  'predicting': [
    'calibration',
    'paths',
    'predict',
    'walk',
  ],
  'explaining': [
    'destinations',
    'importances',
    'quadrature',
    'scores',
    'shapley',
  ],
  'rules': [
    'atoms',
    'bits',
    'covers',
    'outcomes',
    'rule_costs',
    'rule_matching',
    'rule_order',
    'rule_pool',
    'rule_selection',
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
  foreach name : names
    path = stage / name
    if fs.exists(path + '.pxd')
      configure_file(
        input: path + '.pxd', output: name + '.pxd', build_subdir: package, copy: true,
      )
    endif
    if fs.exists(path + '.pyx')
      py.extension_module(
        name,
        path + '.pyx',
        cython_args: cython_args + ['--module-name', 'sklearn_c45._kernels.' + name],
        cpp_args: cpp_args,
        include_directories: stages.keys(),
        subdir: package,
        install: true,
      )
    endif
  endforeach
endforeach
