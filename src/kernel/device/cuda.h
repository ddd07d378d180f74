/* The CUDA dialect: the names that the rest of a kernel is written in. */
typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned int u32;
typedef int i32;
typedef unsigned long u64;
typedef long i64;
typedef unsigned short f16; /* its bits */
typedef float f32;
typedef double f64;

#if RESIDENT_BLOCKS > 0 /* see pxf_kernel_shape */
#define KERNEL extern "C" __global__ void __launch_bounds__(BLOCK_SIZE, RESIDENT_BLOCKS)
#else
#define KERNEL extern "C" __global__ void __launch_bounds__(BLOCK_SIZE)
#endif
#define INLINE __device__ __forceinline__
#define ROUTINE __device__ __noinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__ __align__(16)
#define THREAD threadIdx.x
#define THREADS blockDim.x /* BLOCK_SIZE, or fewer; see backend/gpu/grid.c */
#define BLOCK blockIdx.x
#define BLOCKS gridDim.x
#define HAS_PTX 1

#define sync_block() __syncthreads()
#define sync_block_if(condition) ((condition) ? __syncthreads() : (void)0)
#define rarely(condition) __builtin_expect(condition, 0)
/* Calls a routine's quick form inline if the arguments are ordinary, and else its full form; see
 * portable/transcendental.h. */
#define ordinarily(name, ...)                                         \
    (rarely(!is_ordinary_for_##name(__VA_ARGS__)) ? name(__VA_ARGS__) \
                                                  : ordinary_##name(__VA_ARGS__))
/* Code after this loads its values again, so the code before need not keep them in registers. */
#define forget_loads() asm volatile("" ::: "memory")
#define mul_high(a, b) ((u64)__umul64hi(a, b))
#define f32_bits(x) __float_as_uint(x)
#define f64_bits(x) ((u64)__double_as_longlong(x))
#define f32_from_bits(bits) __uint_as_float(bits)
#define f64_from_bits(bits) __longlong_as_double((i64)(bits))
#define shared_increment(counter) atomicAdd(counter, 1U)
#define global_max(counter, value) atomicMax(counter, value)
#define global_min_i32(at, value) atomicMin(at, value)
#define global_min_i64(at, value) atomicMin((long long *)(at), (long long)(value))
#define global_add(counter, amount) atomicAdd((unsigned long long *)(counter), amount)

/* These round ties to even and saturate. From f64, the hardware does not turn NaN into 0. */
#define f32_to_i32(x) __float2int_rn(x)
#define f32_to_u32(x) __float2uint_rn(x)
#define f64_to_u32(x) ((x) != (x) ? 0U : __double2uint_rn(x))
#define f64_to_i64(x) ((x) != (x) ? 0L : (i64)__double2ll_rn(x))

/* Gathers convert their positions with this. Written in C, its test for NaN would be repeated in
 * every address that is made from the result. */
INLINE i32 f64_to_i32(f64 x)
{
    i32 result;
    asm("{.reg .pred p; setp.nan.f64 p, %1, %1; cvt.rni.s32.f64 %0, %1; selp.b32 %0, 0, %0, p;}"
        : "=r"(result)
        : "d"(x));
    return result;
}

INLINE f32 f16_to_f32(f16 x)
{
    f32 result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x));
    return result;
}

INLINE f16 f32_to_f16(f32 x)
{
    f16 result;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
    return result;
}

/* An optimisation barrier, which hides how an address was summed. The compiler would otherwise take
 * the sum apart, and add its terms again at every access. */
INLINE char *opaque(char *address)
{
    asm("" : "+l"(address));
    __builtin_assume(__isGlobal(address));
    return address;
}

/* Programmatic dependent launch. From Hopper on, a kernel may start while the one before it is
 * still running, which hides the latency of its launch. It calls the first of these before it
 * touches memory, to wait for that kernel's writes. The second lets the next kernel start. */
#if __CUDA_ARCH__ >= 900
#define await_earlier_work() asm volatile("griddepcontrol.wait;" ::: "memory")
#define admit_later_work() asm volatile("griddepcontrol.launch_dependents;")
#else
#define await_earlier_work()
#define admit_later_work()
#endif

/* An atomic increment that wraps to 0 after `highest`, with acquire and release ordering. Gives the
 * old value. */
INLINE u32 take_ticket(u32 *counter, u32 highest)
{
    u32 ticket;
#if __CUDA_ARCH__ >= 700
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(ticket)
                 : "l"(counter), "r"(highest)
                 : "memory");
#else
    __threadfence();
    ticket = atomicInc(counter, highest);
    __threadfence();
#endif
    return ticket;
}

/* Whether this block is the last of `blocks` to get here. If so, it sees all that the others wrote,
 * and has set the ticket back to 0 for the next launch. */
INLINE bool is_last_block(u32 *ticket, u32 blocks)
{
    __shared__ bool last;
    __syncthreads();
    if (THREAD == 0)
        last = take_ticket(ticket, blocks - 1) == blocks - 1;
    __syncthreads();
    return last;
}
