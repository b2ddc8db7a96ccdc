int cube(int side) { return side * side * side; }
