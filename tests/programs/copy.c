// Copies a line from `input` to `output` by way of a rename.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    char line[64];
    int length = read(open("input", O_RDONLY), line, sizeof line);
    FILE *draft = fopen("draft", "w");
    return fwrite(line, length, 1, draft) != 1 || fclose(draft) || rename("draft", "output");
}
