void in_plugin(void) {
  for (volatile long count = 0; count < 100000; ++count) continue;
}
