#include "name.h"

#include <stdio.h>
#include <yaml.h>

int main(void) {
    printf("%s with %s and libyaml %s\n", QUOTE(NAME), libasio_name(), yaml_get_version_string());
    return 0;
}
