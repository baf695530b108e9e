# The compiler, libraries and tools for a machine without root. docs/install.md has the steps, and adds SystemC.
name: flitwave
channels: [conda-forge, nodefaults]
dependencies:
  # To build and run
  - cxx-compiler
  - binutils
  - cmake
  - ninja
  - pkg-config
  - fmt
  - yaml-cpp
  - cli11
  - nlohmann_json
  - libboost-devel
  - glib
  - pugixml
  - isa-l
  - matplotlib-base
  - gtkwave
  # For --twin and the proofs
  - verilator
  - make
  - yosys
  # For the tests
  - gtest
  - gmock
  - libxml2
  - bzip2
