/* px_blend_rows_armv7(out, upper, lower, count, weight): 32 bytes a step; weight is 1 to 255. */
#include "vec/armv7.inc"

function px_blend_rows_armv7
        ldr     ip, [sp]
        vdup.8  d31, ip
        vneg.s8 d30, d31
1:      vld1.8  {q0, q1}, [r1]!
        vld1.8  {q2, q3}, [r2]!
        pld     [r1, #PREFETCH]
        pld     [r2, #PREFETCH]
        vmull.u8 q8, d0, d30
        vmull.u8 q9, d1, d30
        vmull.u8 q10, d2, d30
        vmull.u8 q11, d3, d30
        vmlal.u8 q8, d4, d31
        vmlal.u8 q9, d5, d31
        vmlal.u8 q10, d6, d31
        vmlal.u8 q11, d7, d31
        vrshrn.u16 d0, q8, #8
        vrshrn.u16 d1, q9, #8
        vrshrn.u16 d2, q10, #8
        vrshrn.u16 d3, q11, #8
        subs    r3, r3, #32
        vst1.8  {q0, q1}, [r0]!
        bne     1b
        bx      lr
end_function px_blend_rows_armv7
