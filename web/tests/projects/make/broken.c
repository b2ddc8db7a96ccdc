#error this file is meant to fail
