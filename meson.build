project(
  'sklearn-c45',
  'cpp',
  'cython',
  license: 'BSD-3-Clause',
  meson_version: '>=1.10',
  default_options: ['buildtype=release', 'cpp_std=c++17', 'cython_language=cpp'],
)

py = import('python').find_installation(pure: false)

subdir('src')
install_subdir('sklearn_c45', install_dir: py.get_install_dir())
