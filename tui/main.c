#include "cli/commands.h"
#include "explorer.h"

int main(int argc, char **argv)
{
    return cli_main(argc, argv, &explorer_front_end);
}
