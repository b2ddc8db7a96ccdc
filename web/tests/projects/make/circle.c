int circle(int radius) { return 3 * radius * radius; }
