#include "app/cli/command.hpp"

int main(int argc, char** argv) { return sheetlight::cli::run_program(argc, argv); }
