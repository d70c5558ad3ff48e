unsigned level_step(void);

unsigned level = 30;
__thread unsigned depth;

unsigned level_raise(void) {
    depth++;
    return level += level_step();
}

unsigned (*level_raiser(void))(void) {
    return level_raise;
}
