"""Usage: check_neon.py OBJDUMP OBJECT

Reads the disassembly of the CPU's loops, and fails unless each has the NEON instruction that does
its work, inside a loop. A function that is in none of the tables here fails too.
"""

import re
import subprocess
import sys

INTEGER = r"[ui](8|16|32|64)"
FLOAT = r"f(32|64)"
ANY = r"\w+"
COMPARE = r"cm\w+"
BLEND = r"bsl|bit|bif|and|bic"

# A row is a family, the names of its functions, and the instructions that each must have on whole
# vectors. The first row that matches counts.
# These work on whole blocks, so they may have no scalar float arithmetic either.
WHOLE_BLOCKS = [
    ("integer sums", rf"(add|sub)_{INTEGER}", "add|sub"),
    ("integer products", r"mul_u(8|16|32)", "mul"),
    ("bits", rf"(and|or|xor)_{INTEGER}", "and|orr|eor"),
    ("shifts", rf"(shl|shr|flip|shr_and|shr_add)_{INTEGER}", "[su]shl"),
    ("narrowing shifts", r"shr_\d_u\d+_to_u\d+", "ushl|mul"),
    ("saturating sums", rf"neon_(add|sub)_sat_{INTEGER}", "[su]q(add|sub)"),
    ("widening", r"(half_)?widening_(add|sub|mul)_u\d+", "u(add|sub|mul)[lw]2?|uxtl2?"),
    ("integer order", rf"(min|max|clamp|absdiff)_{INTEGER}", rf"[su](min|max|abd)|{COMPARE}"),
    ("integer comparisons", rf"(lt|le|eq|ne|within)_{INTEGER}|truth", COMPARE),
    ("float comparisons", rf"(lt|le|eq|ne|within)_{FLOAT}", f"f{COMPARE}"),
    ("float order", rf"(min|max|clamp)(_with_bound)?_{FLOAT}", f"f{COMPARE}"),
    ("selects", r"(select|choose|flip_or_keep)_\w+", BLEND),
    ("float sums", rf"(add|sub|distance)_{FLOAT}", "fadd|fsub|fabd"),
    ("float products", rf"(mul|mul_add|mul_sub|add_mul|sub_mul|products)_{FLOAT}", "fmul"),
    ("weighing three", r"weigh_three(_fused)?_f32", "fmul"),
    ("division", rf"(div|sub_div|divide_\w+)_{FLOAT}", "fdiv"),
    ("signs", rf"(neg|abs)_{FLOAT}", "fneg|fabs"),
    ("square roots", rf"(sqrt|root_of_products)_{FLOAT}", "fsqrt"),
    ("fused multiply-adds", rf"fma_{FLOAT}", "fmla"),
    ("rounding", rf"(floor|ceil|round)_{FLOAT}", "frint[mpnx]"),
    ("integers to integers", rf"{INTEGER}_to_{INTEGER}", "[su]xtl2?|xtn2?|uzp1|zip1"),
    ("saturating conversions", r"saturate_\w+", "[su]qxtu?n2?"),
    ("integers to floats", rf"(scale_)?{INTEGER}_to_{FLOAT}", "[su]cvtf"),
    ("floats to floats", rf"(scale_)?{FLOAT}_to_{FLOAT}", "fcvt[ln]2?"),
    ("f16", r"widen_halves|round_reals_to_f16", "fcvt[ln]2?"),
    ("floats to integers", rf"(round|floor|quantise|fma)_(\w+_)?to_{INTEGER}", "fcvtn[su]"),
    ("f64 to narrow integers", rf"f64_to_{INTEGER}", "fadd"),
    ("elementary functions", r"call_(ordinary_)?(exp|log|pow|tanh|atan2|hypot)_\w+", "fmla|fmul"),
    ("other routines", r"call_(?!ordinary_(mod|floor_div))\w+", ANY),
]

# These have a scalar tail, a scalar total, or a scalar way for rare values.
OTHERS = [
    ("remainders", r"call_ordinary_(mod|floor_div)_f32", "fdiv"),
    ("splitting channels", r"split_u\d+_[234]", "ld[234]"),
    ("joining channels", r"join_u\d+_[234]", "st[234]"),
    ("strided copies", r"(copy|gather)_u(8|16|32)", "ld3"),
    ("shuffles and tables", r"shuffle_pixels|lookup_bytes", "tbl"),
    ("transposing", r"transpose_vectors", "zip[12]"),
    ("coordinates", r"ramp", "add"),
    ("resampling", rf"filter_(pairs|pixels)_{FLOAT}", "fmla"),
    ("warps", r"interpolate_fours_\w+", "fmla"),
    ("weighted folds of integers", rf"weighted_sum_{INTEGER}(_down|_square)?", "[su]cvtf fmla"),
    ("weighted folds", r"weighted_sum_\w+|dot_\w+", "fmla"),
    ("float folds", rf"(sum_taps|pair_sum)_{FLOAT}(_down|_square)?", "faddp?"),
    ("sums along an axis", r"(rounded_sum|sum|mean)_finite", "fcvtl2? fadd"),
    ("integer folds", r"(sum_taps|pair_sum|widening_sum|long_sum)_\w+", "add|uaddw2?|usra"),
    ("morphology", r"(least|greatest)_tap_\w+", rf"[su](min|max)|{COMPARE}"),
    ("ranks", r"rank_(by_\w+|taps_\w+)", rf"[su](min|max)|{COMPARE}"),
    ("extrema along an axis", r"(least|greatest)_(finite|or_nan)|note_greatest", f"f{COMPARE}"),
    ("places along an axis", r"place_of_(least|greatest)_\w+", rf"f?{COMPARE}"),
    ("extrema of a line", r"(least|greatest)_in_line_\w+", rf"[su](min|max)|f?{COMPARE}"),
    (
        "f32 reductions",
        r"(measure|squared_distance)_f32|rounded_squared_distance|sum_products",
        "fcvtl2? fadd",
    ),
    ("f64 reductions", r"measure_f64", "fmul fadd"),
    ("float extrema", rf"extrema_{FLOAT}", f"f{COMPARE}"),
    ("integer extrema", r"(interleaved_)?extrema_\w+|all_within", rf"[su](min|max)|{COMPARE}"),
    ("integer reductions", r"(sum|l1|squares|squared_distance|interleaved_sums)_\w+", ANY),
    ("counts", r"(nonzero|nans|find)_\w+|count_(below|finite)", rf"f?{COMPARE}|facg[et]"),
    ("selection", r"(digits|keep_bracketed|place_ranks|count_bins)_\w+", ANY),
]

EXEMPT = {
    "NEON cannot gather": r"nearest_u\d+|lookup_u\d+_by_u\d+|(copy|gather)_u64",
    "NEON cannot multiply 64-bit integers": r"mul_u64|call_(mul_saturated|brightness_\w+)",
    "NEON cannot divide integers": r"call_((floor_div|mod)_i64|border_position)",
    "through f64 it would round twice": r"i64_to_f32",
    "its steps depend on the sample": r"call_(floor_div|mod)_f\d+",
    "it takes a bit at a time": r"list_true",
    "one sum, in a fixed order": r"add_taps_\w+",
    "ragged ends, and sizes that fit no vector": r"filter_f\d+|interpolate_some_\w+|transpose",
    "replaced in the table": (
        rf"interpolate_[uf]\d+|(add|sub)_sat_{INTEGER}|f32_to_({INTEGER}|f16)|f64_to_i64|f16_to_f32"
    ),
    "no arithmetic": r"copy_bytes|nearest_pixels_\w+|pxf_loops_fill_baseline",
}

SCALAR_ARITHMETIC = re.compile(
    r"(f(add|sub|mul|div|n?madd|n?msub|sqrt|cmpe?|csel|rint\w|cvt\w*)|[su]cvtf)\t[hsdwx]\d"
)


def functions_of(listing):
    """For each function, with the parts that the compiler split off, the instructions in loops."""
    functions = {}
    for name, body in re.findall(r"^\w+ <(.+)>:\n((?:.+\n)+)", listing, re.M):
        code = {int(at, 16): text for at, text in re.findall(r"^ *(\w+):\t(.*)", body, re.M)}
        jumps = {at: re.match(r"(?:b|b\.\w+|[ct]bn?z)\t.*?(\w+) <", code[at]) for at in code}
        loops = [(int(jump[1], 16), at) for at, jump in jumps.items() if jump]
        looped = [text for at, text in code.items() if any(a <= at <= b for a, b in loops)]
        functions.setdefault(name.split(".")[0], []).extend(looped)
    return functions


def faults_of(code, instructions, whole_blocks):
    for instruction in instructions.split():
        vector = re.compile(rf"(?!mov|dup)({instruction})\t.*v\d+\.(16b|8h|4s|2d)")
        if not any(map(vector.match, code)):
            yield f"no loop has {instruction} on a whole vector"
    if whole_blocks and (scalar := next(filter(SCALAR_ARITHMETIC.match, code), None)):
        yield f"a loop has the scalar {scalar.expandtabs(1)}"


def main(objdump, path):
    listing = subprocess.check_output([objdump, "-d", "--no-show-raw-insn", path], text=True)
    rows = WHOLE_BLOCKS + OTHERS
    members = dict.fromkeys(rows, 0)
    faults = []
    for name, code in functions_of(listing).items():
        if any(re.fullmatch(names, name) for names in EXEMPT.values()):
            continue
        row = next((row for row in rows if re.fullmatch(row[1], name)), None)
        if row is None:
            faults.append(f"{name}: it is in no table of {__file__}")
            continue
        members[row] += 1
        faults += [f"{name}: {fault}" for fault in faults_of(code, row[2], row in WHOLE_BLOCKS)]
    for (family, *_), count in members.items():
        print(f"{family}: {count} loops")
        if count == 0:
            faults.append(f"{family}: there are none")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
