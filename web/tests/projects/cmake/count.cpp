#include "words.h"

std::map<std::string, int> count(int argc, char **argv) {
  std::map<std::string, int> counts;
  for (int at = 0; at < argc; at++) counts[argv[at]]++;
  return counts;
}
