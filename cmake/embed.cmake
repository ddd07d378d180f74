# Writes the files in INPUTS into the C file OUTPUT, as the table of src/kernel/library.h.
set(arrays "")
set(rows "")
foreach(input IN LISTS INPUTS)
    get_filename_component(name ${input} NAME_WE)
    file(READ ${input} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(APPEND arrays "static const char file_${name}[] = {${bytes}0};\n")
    string(APPEND rows "    {\"${name}\", file_${name}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"kernel/library.h\"\n${arrays}"
    "const pxf_kernel_file pxf_kernel_files[] = {\n${rows}    {0, 0}};\n")
