# A toolchain file for 64-bit ARM, with the cross compilers of Debian and Ubuntu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

# The host's libraries must not be found. The target's are in the usual places under PIXFUSE_ARM_ROOT,
# or under / if they were installed for the architecture arm64.
set(PIXFUSE_ARM_ROOT "" CACHE PATH "A folder of unpacked arm64 packages")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PIXFUSE_ARM_ROOT)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${PIXFUSE_ARM_ROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${PIXFUSE_ARM_ROOT}/usr/lib/aarch64-linux-gnu/pkgconfig")

# The Cortex-A57 of the first Jetsons has nothing beyond ARMv8.0.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu cortex-a57 -L /usr/aarch64-linux-gnu)
