/* px_resize_rows_armv7(out, in, count, weights, others, more_shift): 32 bytes a step. The result is
 * in[0] and, for each of the other rows, (in[0] - row) * weight >> (16 + more_shift). One other row
 * is read even if there are none. */
#include "vec/armv7.inc"

/* The heaviest row is in q1 and q2, and the sums are in q8 to q15. */
.macro other_row multiply, row, weight
        vld1.8  {q3, q4}, [\row]!
        pld     [\row, #PREFETCH]
        vsubl.u8 q5, d2, d6
        vsubl.u8 q6, d3, d7
        vsubl.u8 q3, d4, d8
        vsubl.u8 q4, d5, d9
        \multiply q8, d10, \weight
        \multiply q9, d11, \weight
        \multiply q10, d12, \weight
        \multiply q11, d13, \weight
        \multiply q12, d6, \weight
        \multiply q13, d7, \weight
        \multiply q14, d8, \weight
        \multiply q15, d9, \weight
.endm

.macro further_row number, row, weight
        cmp     ip, #\number
        blo     2f
        other_row vmlal.s16, \row, \weight
.endm

.macro high_halves narrow
        \narrow d16, q8, #16
        \narrow d17, q9, #16
        \narrow d18, q10, #16
        \narrow d19, q11, #16
        \narrow d20, q12, #16
        \narrow d21, q13, #16
        \narrow d22, q14, #16
        \narrow d23, q15, #16
.endm

function px_resize_rows_armv7
        push    {r4-r11, lr}
        ldr     ip, [sp, #36]
        ldr     lr, [sp, #40]
        vpush   {d8-d15}
        vld1.16 {q0}, [r3]
        ldm     r1, {r4-r11}
        rsb     lr, lr, #0
        vdup.16 q7, lr
1:      vld1.8  {q1, q2}, [r4]!
        pld     [r4, #PREFETCH]
        other_row vmull.s16, r5, d0[0]
        further_row 2, r6, d0[1]
        further_row 3, r7, d0[2]
        further_row 4, r8, d0[3]
        further_row 5, r9, d1[0]
        further_row 6, r10, d1[1]
        further_row 7, r11, d1[2]
2:      cmp     lr, #0
        bne     4f
        high_halves vrshrn.i32
3:      vmovn.i16 d6, q8
        vmovn.i16 d7, q9
        vmovn.i16 d8, q10
        vmovn.i16 d9, q11
        vadd.i8 q3, q3, q1
        vadd.i8 q4, q4, q2
        subs    r2, r2, #32
        vst1.8  {q3, q4}, [r0]!
        bne     1b
        vpop    {d8-d15}
        pop     {r4-r11, pc}

4:      high_halves vshrn.i32
        vrshl.s16 q8, q8, q7
        vrshl.s16 q9, q9, q7
        vrshl.s16 q10, q10, q7
        vrshl.s16 q11, q11, q7
        b       3b
end_function px_resize_rows_armv7
