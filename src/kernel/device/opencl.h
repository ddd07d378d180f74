/* The OpenCL dialect: the names that the rest of a kernel is written in. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef uchar u8;
typedef char i8;
typedef ushort u16;
typedef short i16;
typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;
typedef ushort f16; /* its bits */
typedef float f32;
typedef double f64;

#define KERNEL __kernel __attribute__((reqd_work_group_size(BLOCK_SIZE, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define ROUTINE static __attribute__((noinline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local __attribute__((aligned(16)))
#define THREAD ((u32)get_local_id(0))
#define THREADS BLOCK_SIZE
#define BLOCK ((u32)get_group_id(0))
#define BLOCKS ((u32)get_num_groups(0))
#ifdef __NV_CL_C_VERSION
#define HAS_PTX 1
#else
#define HAS_PTX 0
#endif

#define opaque(address) (address)
#define sync_block() barrier(CLK_LOCAL_MEM_FENCE)
/* A barrier under a condition makes compilers for CPUs very slow. */
#define sync_block_if(condition) sync_block()
#define rarely(condition) (condition)
#define forget_loads()
#define mul_high(a, b) mul_hi((u64)(a), (u64)(b))
#define fmaf(a, b, c) fma(a, b, c)
#define fabsf(x) fabs(x)
#define floorf(x) floor(x)
#define f32_bits(x) as_uint((f32)(x))
#define f64_bits(x) as_ulong((f64)(x))
#define f32_from_bits(bits) as_float((u32)(bits))
#define f64_from_bits(bits) as_double((u64)(bits))
#define await_earlier_work()
#define admit_later_work()
#define shared_increment(counter) atomic_inc(counter)
#define global_max(counter, value) atomic_max(counter, value)
#define global_min_i32(at, value) atomic_min(at, value)
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#define global_min_i64(at, value) atom_min(at, value)

/* These round ties to even and saturate, and NaN gives 0. `past` is one more than the highest. */
#define SATURATE(type, x, lowest, past, highest) \
    ((x) != (x)          ? (type)0               \
     : (x) <= (lowest)   ? (type)(lowest)        \
     : rint(x) >= (past) ? (highest)             \
                         : (type)rint(x))
#define f32_to_i32(x) SATURATE(i32, x, -0x1p31f, 0x1p31f, INT_MAX)
#define f32_to_u32(x) SATURATE(u32, x, 0.0f, 0x1p32f, UINT_MAX)
#define f64_to_i32(x) SATURATE(i32, x, -0x1p31, 0x1p31, INT_MAX)
#define f64_to_u32(x) SATURATE(u32, x, 0.0, 0x1p32, UINT_MAX)
#define f64_to_i64(x) SATURATE(i64, x, -0x1p63, 0x1p63, LONG_MAX)

INLINE f32 f16_to_f32(f16 x)
{
    return vload_half(0, (const __private half *)&x);
}

INLINE f16 f32_to_f16(f32 x)
{
    f16 result;
    vstore_half_rte(x, 0, (__private half *)&result);
    return result;
}

/* 64-bit atomics are optional, so whoever wraps the low half carries into the high one. */
INLINE void global_add(GLOBAL i64 *counter, u32 amount)
{
    GLOBAL u32 *halves = (GLOBAL u32 *)counter;
    if (atomic_add(halves, amount) > UINT_MAX - amount)
        atomic_inc(halves + 1);
}
