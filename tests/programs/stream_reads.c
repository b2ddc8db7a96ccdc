// Reads each argument as libc does for itself, in a mode that the preloaded library leaves alone.
// One that starts with `+` is created instead.
#include <stdio.h>

int main(int count, char **names) {
    for (int i = 1; i < count; i++) {
        FILE *file = names[i][0] == '+' ? fopen(names[i] + 1, "w") : fopen(names[i], "rc");
        if (file) fclose(file);
    }
}
