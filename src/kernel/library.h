/* The text of the files in kernel/device/ and portable/, which the build embeds. */
#ifndef PXF_KERNEL_LIBRARY_H
#define PXF_KERNEL_LIBRARY_H

typedef struct pxf_kernel_file {
    const char *name; /* less the ".h"; NULL after the last */
    const char *text;
} pxf_kernel_file;

extern const pxf_kernel_file pxf_kernel_files[];

#endif
