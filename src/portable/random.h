/* Random bits as a function of where they are needed, so that no thread keeps any state. */
#ifndef PXF_PORTABLE_RANDOM_H
#define PXF_PORTABLE_RANDOM_H

typedef struct {
    u32 first, second;
} Words;

INLINE Words threefry_round(Words x, int turn)
{
    x.first += x.second;
    x.second = (x.second << turn | x.second >> (32 - turn)) ^ x.first;
    return x;
}

/* Four rounds, and then two words of the key's schedule. */
INLINE Words threefry_group(Words x, int a, int b, int c, int d, u32 first, u32 second)
{
    x = threefry_round(threefry_round(threefry_round(threefry_round(x, a), b), c), d);
    x.first += first;
    x.second += second;
    return x;
}

/* Word `index` of a stream of Threefry-2x32-13, whose counters are (index / 2, row) and whose key
 * is (key, 0). It is from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3". Unlike
 * Philox it has no wide multiplication, which compilers vectorise badly. A counter gives two words,
 * so a GPU's thread that takes neighbouring pixels runs the rounds once for each pair. */
INLINE i32 threefry(i32 index, i32 row, i32 key)
{
    const u32 parity = (u32)key ^ 0x1bd11bdaU;
    Words x = {(u32)index / 2 + (u32)key, (u32)row};
    x = threefry_group(x, 13, 15, 26, 6, 0, parity + 1);
    x = threefry_group(x, 17, 29, 16, 24, parity, (u32)key + 2);
    x = threefry_group(x, 13, 15, 26, 6, (u32)key, 3);
    x = threefry_round(x, 17);
    return (i32)(index & 1 ? x.second : x.first);
}

#endif
