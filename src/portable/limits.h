/* Constants that the three compilers would otherwise spell in three ways. */
#ifndef PXF_PORTABLE_LIMITS_H
#define PXF_PORTABLE_LIMITS_H

#define I64_HIGHEST ((i64)0x7fffffffffffffff)
#define I64_LOWEST (-I64_HIGHEST - 1)
#define F32_INF f32_from_bits(0x7f800000U)
#define F32_NAN f32_from_bits(0x7fc00000U)
#define F64_INF f64_from_bits(0x7ff0000000000000UL)
#define F64_NAN f64_from_bits(0x7ff8000000000000UL)

#endif
