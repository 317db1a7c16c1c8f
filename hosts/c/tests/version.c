// Prints the header's version and the library's, and is built as a user would, through pkg-config.

#include <pdfbound.h>
#include <stdio.h>

#if PDFBOUND_VERSION_MAJOR + PDFBOUND_VERSION_MINOR + PDFBOUND_VERSION_PATCH == 0
#error "the preprocessor does not see the version"
#endif

int main(void) {
    printf("%s %s\n", PDFBOUND_VERSION, pdfbound_version());
    return 0;
}
