int sides(void);

int main(void) { return sides() - 4; }
