/* R looks for this name. Calling into the Rust library also keeps the linker from dropping it. */
void R_init_rhythm_extendr(void *dll);

void R_init_rhythm(void *dll) { R_init_rhythm_extendr(dll); }
