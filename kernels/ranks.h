/* Sorting networks on variables. The compiler drops the ranks that nothing uses. */
#define ORDER(a, b)                     \
    {                                   \
        const NUMBER least = min(a, b); \
        b = max(a, b);                  \
        a = least;                      \
    }
#define SORT3(a, b, c) ORDER(a, b) ORDER(b, c) ORDER(a, b)
#define SORT4(a, b, c, d) ORDER(a, b) ORDER(c, d) ORDER(a, c) ORDER(b, d) ORDER(b, c)
#define SORT5(a, b, c, d, e) SORT4(a, b, c, d) ORDER(d, e) ORDER(c, d) ORDER(b, c) ORDER(a, b)
#define MIDDLE(a, b, c) max(min(a, b), min(max(a, b), c))
