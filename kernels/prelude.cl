/* The macros before every generated kernel. There are no functions: Vivante's compiler has failed
 * on them. docs/opencl.md explains the first group. */
// clang-format off
#define PASTE_(a, b) a##b
#define Y (call_ * GROUP)
#define SHAPE(n) PASTE_(SHAPE_, n)
#define VALUE(n) PASTE_(VALUE_, n)
#define TAPS(port) PASTE_(TAPS_, port)
#define BITS(port) PASTE_(BITS_, port)
#define TABLE(n, type, i) ENTRY_(PASTE_(TABLE_, n), type, i)
#define IN(port, tap, i) (PASTE_(IN_, port)(tap, i))
#define AT(port, tap, i) (PASTE_(AT_, port)(tap, i))
#define WHOLE_ROW(port) PASTE_(WHOLE_ROW_, port)
#define IN16(port, tap, i) (PASTE_(IN16_, port)(tap, i))
#define AT16(port, tap, i) (PASTE_(AT16_, port)(tap, i))
#define OUT(output, row, i, v) do { PASTE_(OUT_, output)(row, i, v); } while (0)
#define OUT16(output, row, i, v) do { const NUMBER two_ = (v); PASTE_(OUT16_, output)(row, i, two_); } while (0)
#define OUT32(output, row, i, v) do { \
    const uint four_ = (v); \
    OUT16(output, row, 2 * (i), four_); \
    OUT16(output, row, 2 * (i) + 1, four_ >> 16); \
} while (0)
#define NUMBER FORM_(NUMBER_)
#define ABS(v) FORM_(ABS_)(v)
#define CLAMPED(v, low, high) min(max((NUMBER)(v), (NUMBER)(low)), (NUMBER)(high))
#define SATURATE(v) CLAMPED(v, 0, 255)
#define SHIFTED(v, n) FORM_(SHIFTED_)(v, n)
#define MUL_Q15(a, k) FORM_(MUL_Q15_)(a, k)
#define LONG_MUL_Q15(a, k) FORM_(LONG_MUL_Q15_)(a, k)
#define IF_ABOVE(a, b, yes, no) FORM_(IF_ABOVE_)(a, b, yes, no)

/* Each of those on an int, and then on four floats. Floats hold whole numbers, or such numbers over
 * a power of two, in 24 bits. So nothing is ever rounded, and a GPU's way of rounding cannot show. */
#define JOIN_(a, b) PASTE_(a, b)
#define FORM_(name) JOIN_(name, FLOATS)
#define NUMBER_0 int
#define ABS_0(v) ((int)abs((int)(v)))
#define SHIFTED_0(v, n) ((v) >> (n))
#define MUL_Q15_0(a, k) (((a) * (k) + 16384) >> 15)
#define LONG_MUL_Q15_0 MUL_Q15_0
#define IF_ABOVE_0(a, b, yes, no) ((a) > (b) ? (yes) : (no))
#define HALVED_(n) as_float((127 - (n)) << 23)
#define NUMBER_1 float4
#define ABS_1(v) fabs(v)
#define SHIFTED_1(v, n) floor((v) * HALVED_(n))
#define MUL_Q15_1(a, k) floor((a) * ((float)(k) * HALVED_(15)) + 0.5f)
#define LONG_MUL_Q15_1(a, k) \
    SHIFTED_1((a) * (float)((k) >> 7) + floor((a) * ((float)((k) & 127) * HALVED_(7)) + 128.0f), 8)
#define IF_ABOVE_1(a, b, yes, no) select((float4)(no), (float4)(yes), (float4)(a) > (float4)(b))

/* Lane by lane, so that the integers need not be gathered first. */
#define TO_FLOATS_(v) (float4)((float)(v).x, (float)(v).y, (float)(v).z, (float)(v).w)
#define BYTES_(pixels, bits) ((bits) % 8 ? (pixels) * (bits) >> 3 : (pixels) * ((bits) / 8))
#define READ_TWO_(READ, t, i) (READ(t, 2 * (i)) | READ(t, 2 * (i) + 1) << 8)
#define WRITE_TWO_(WRITE, r, i, v) WRITE(r, 2 * (i), v); WRITE(r, 2 * (i) + 1, v >> 8)
#define ENTRY_(table, type, i) (((__global const type *)(table))[i])

/* Borders. Each gives 0..last for any index; MIRROR_ is right only within `last` of the edge. */
#define CLAMP_(i, last) min(max((int)(i), 0), last)
#define MIRROR_(i, last) max(last - ABS_0(last - ABS_0(i)), 0)
#define MIRRORS_(i, last) (last - ABS_0(last - ABS_0(i) % max(2 * last, 1)))
/* The same for an index that can pass only one end. SIDE_ gives where x + i lands, from x. */
#define CLAMP_BEFORE_(i, last) max(i, 0)
#define CLAMP_AFTER_(i, last) min(i, last)
#define MIRROR_BEFORE_(i, last) ABS_0(i)
#define MIRROR_AFTER_(i, last) min(i, 2 * last - (i))
#define SIDE_(BORDER, x, i, last) (BORDER(x + (i), last) - x)

/* A work-group copies the rows and columns that it reads to local memory. */
#define LOAD_TILE_(tile, across, corner, plane, first, ROW, BYTE, span, left, halo, step, taps) \
    const int across = (int)get_local_size(0) * span + halo; \
    const int corner = (int)get_local_id(1) * step * across + \
                       ((int)get_local_id(0) - item_) * span + left; \
    for (int y_ = get_local_id(1); y_ < ((int)get_local_size(1) - 1) * step + taps; \
         y_ += get_local_size(1)) \
        for (int x_ = get_local_id(0); x_ < across; x_ += get_local_size(0)) \
            tile[y_ * across + x_] = plane[ROW(first - (int)get_local_id(1) * step + y_) + \
                                           BYTE((item_ - (int)get_local_id(0)) * span - left + x_)];

/* A wide work-item holds a byte in each element of its arrays, and moves them as aligned words. */
#define UNPACK_(b, i, word) \
    b[i] = word & 255; b[i + 1] = word >> 8 & 255; b[i + 2] = word >> 16 & 255; b[i + 3] = word >> 24;
#define PACK_(b, i) (b[i] | b[i + 1] << 8 | b[i + 2] << 16 | b[i + 3] << 24)
#define LOAD_1(b, i, from) b[i] = *(from);
#define LOAD_2(b, i, from) const uint w_ = ENTRY_(from, ushort, 0); b[i] = w_ & 255; b[i + 1] = w_ >> 8;
#define LOAD_4(b, i, from) const uint w_ = ENTRY_(from, uint, 0); UNPACK_(b, i, w_)
#define LOAD_8(b, i, from) \
    const uint2 w_ = ENTRY_(from, uint2, 0); UNPACK_(b, i, w_.x) UNPACK_(b, i + 4, w_.y)
#define LOAD_16(b, i, from) \
    const uint4 w_ = ENTRY_(from, uint4, 0); \
    UNPACK_(b, i, w_.x) UNPACK_(b, i + 4, w_.y) UNPACK_(b, i + 8, w_.z) UNPACK_(b, i + 12, w_.w)
#define STORE_1(to, b, i) *(to) = (uchar)b[i];
#define STORE_2(to, b, i) *(__global ushort *)(to) = (ushort)(b[i] | b[i + 1] << 8);
#define STORE_4(to, b, i) *(__global uint *)(to) = PACK_(b, i);
#define STORE_8(to, b, i) *(__global uint2 *)(to) = (uint2)(PACK_(b, i), PACK_(b, i + 4));
#define STORE_16(to, b, i) \
    *(__global uint4 *)(to) = (uint4)(PACK_(b, i), PACK_(b, i + 4), PACK_(b, i + 8), PACK_(b, i + 12));

#define LOAD_ROWS_(held, plane, first, ROW, BYTE, span, left, halo, taps, word) \
    uint held[taps][span + halo]; \
    UNROLL for (int t_ = 0; t_ < taps; t_++) { \
        __global const uchar *row_ = plane + ROW(first + t_); \
        UNROLL for (int i_ = 0; i_ < span; i_ += word) { \
            LOAD_##word(held[t_], left + i_, row_ + item_ * span + i_) \
        } \
        UNROLL for (int i_ = 0; i_ < halo; i_++) { \
            const int at_ = i_ < left ? i_ : span + i_; \
            held[t_][at_] = row_[BYTE(item_ * span + at_ - left)]; \
        } \
    }
#define STORE_ROW_(row, made, span, word) { \
    UNROLL for (int i_ = 0; i_ < span; i_ += word) \
        STORE_##word(row + item_ * span + i_, made, i_) \
}
#define STORE_BYTE_(row, i, v) (row)[i] = (uchar)(v)
#define STORE_WORD_(row, i, v) *(__global ushort *)((row) + (i)) = (ushort)(v)
// clang-format on
