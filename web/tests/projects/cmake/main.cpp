#include "words.h"

int main(int argc, char **argv) { return count(argc, argv).empty(); }
