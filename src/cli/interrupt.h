/* Ctrl-C ends the program at once, except that a file which is being put in place gets there first,
 * so that no temporary file is left. */
#ifndef PXF_CLI_INTERRUPT_H
#define PXF_CLI_INTERRUPT_H

void pxf_cli_catch_interrupts(void);

/* Go around each pxf_save. */
void pxf_cli_save_begins(void);
void pxf_cli_save_ends(void);

#endif
