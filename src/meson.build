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
    'case_ranges',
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
cpp = meson.get_compiler('cpp')
package = 'sklearn_c45/_kernels'
checked = get_option('checked')

# Directives are arguments because a "# cython:" comment does not reach the inline
# functions of another file.
cython_args = [
  '--cplus',
  '--fast-fail',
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
cpp_args = cpp.get_supported_arguments(
  '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math',
)
if cpp.get_id() == 'gcc'
  cpp_args += [
    # Cython puts this on code that runs once, at import, and needs no optimising.
    '-DCYTHON_SMALL_CODE=__attribute__((cold, optimize(0)))',
    # GCC would otherwise stop to collect its own garbage in every kernel. In KiB.
    '--param=ggc-min-heapsize=524288',
  ]
endif
if checked
  cpp_args += '-D_GLIBCXX_ASSERTIONS'
  cpp_args += cpp.get_supported_arguments('-Wall')
endif

# Cython's support code for array views is built once, not once for each kernel.
runtime = custom_target(
  output: 'memory_views.cpp',
  command: [
    meson.get_compiler('cython').cmd_array(), '-3', '--cplus',
    '--generate-shared=@OUTPUT@',
  ],
)
precompile = cpp.get_id() == 'gcc' and get_option('b_pch')
memory_views = py.extension_module(
  'memory_views',
  runtime,
  cpp_args: cpp_args,
  cpp_pch: precompile ? 'pch/precompiled.h' : [],
  subdir: package,
  install: true,
)

# Meson precompiles a header for one target only, so the kernels read that target's
# copy. If GCC cannot find or use it, it reads the plain header.
wait_for_header = []
if precompile
  cpp_args += [
    '-I' + memory_views.full_path() + '.p',
    '-I' + meson.current_source_dir() / 'pch',
    '-include', 'precompiled.h',
  ]
  # Meson compiles a target only after its generated headers, even an empty one.
  wait_for_header = custom_target(
    output: 'wait_for_header.h',
    command: [py, '-c', 'pass'],
    capture: true,
    depends: memory_views,
  )
endif

foreach stage, names : stages
  folder = package / stage
  modules = []
  sources = []
  outputs = []
  foreach name : names
    path = stage / name
    if fs.exists(path + '.pxd')
      configure_file(
        input: path + '.pxd', output: name + '.pxd', build_subdir: folder, copy: true,
      )
    endif
    if fs.exists(path + '.pyx')
      modules += name
      sources += path + '.pyx'
      outputs += name + '.cpp'
    endif
  endforeach
  if modules.length() == 0
    continue
  endif

  translated = custom_target(
    stage,
    input: sources,
    output: outputs,
    depfile: stage + '.d',
    command: [
      py, files('translate.py'), cython_args, '--package', folder.replace('/', '.'),
      '--sources', '@INPUT@', '--outputs', '@OUTPUT@', '--depfile', '@DEPFILE@',
    ],
  )
  foreach i : range(modules.length())
    py.extension_module(
      modules[i],
      [translated[i], wait_for_header],
      cpp_args: cpp_args,
      include_directories: stages.keys(),
      subdir: folder,
      install: true,
    )
  endforeach
endforeach
