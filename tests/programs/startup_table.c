// Prints what the program was started with, finding the auxiliary vector as Go's runtime does.
#include <elf.h>
#include <stdio.h>
#include <sys/auxv.h>

int main(int argc, char **argv, char **envp) {
    for (int n = 0; n < argc; n++) printf("[%s]\n", argv[n]);
    while (*envp) puts(*envp++);
    for (unsigned long *entry = (unsigned long *)(envp + 1); *entry != AT_NULL; entry += 2)
        if (*entry == AT_PAGESZ) printf("%lu %lu\n", entry[1], getauxval(AT_PAGESZ));
}
