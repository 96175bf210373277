project(
  'sklearn-c45',
  'cpp',
  'cython',
  license: 'BSD-3-Clause',
  meson_version: '>=1.10',
  default_options: [
    'buildtype=release',
    'cpp_std=c++17',
    'cython_language=cpp',
    'warning_level=0',  # Warnings slow the build; the checked build turns them on.
  ],
)

py = import('python').find_installation(pure: false)

# MSVC hides M_LN2 without the first, and reads sources in a local code page otherwise.
if meson.get_compiler('cpp').get_argument_syntax() == 'msvc'
  add_project_arguments('-D_USE_MATH_DEFINES', '/utf-8', language: 'cpp')
endif

subdir('src')
install_subdir('sklearn_c45', install_dir: py.get_install_dir())
