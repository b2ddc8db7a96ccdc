#include <map>
#include <string>

std::map<std::string, int> count(int argc, char **argv);
