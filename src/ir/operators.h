// Every operation of the expression graph, and what it computes. The folder, the host, the
// interpreter and the emitter all work from this one table.
#ifndef SJ_IR_OPERATORS_H
#define SJ_IR_OPERATORS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TYPE_NUMBER, // before rounding is fixed; computes as f64
    TYPE_BOOL,
    TYPE_INDEX, // 64-bit integer
    TYPE_F32,
    TYPE_F64
} Type;

// Bools and indices use `integer`. An f32 is held in `real`, already rounded.
typedef union {
    double real;
    int64_t integer;
} Value;

// In the order of sj_type.
typedef enum { STORAGE_F64, STORAGE_F32, STORAGE_I32, STORAGE_U8 } Storage;

// The comments give a node's subject, then its operands.
typedef enum {
    OP_CONSTANT,   // 1 for an absent term, 2 for an absent entry of a list
    OP_SCALAR,     // scalar
    OP_INDEX,      // axis
    OP_COORDINATE, // axis
    OP_TABLE,      // table; a whole index, beyond which it gives NaN

    // Only in a stiff statement: the unknown's number, or after the last one, the stage's time.
    OP_UNKNOWN,

    // Only in the core program.
    OP_READ,   // array; the expressions of its boundary rules
    OP_SHIFT,  // axis, with `value` in half spacings; what is shifted
    OP_GATHER, // axes, with `value` those that are staggered; what is read, an index for each axis
    OP_GUARD,  // axis; inside, outside, and the constant range of indices that is inside

    OP_LIST, // none; its items. Past the front end, only a stiff statement has one.

    // Only inside the front end.
    OP_SAMPLE,  // none; a gather or probe, which becomes a number if it has no axes
    OP_REDUCE,  // axes, with `value` a ReduceDetail; what is reduced, the condition
    OP_INNER,   // none; the width
    OP_RANDOM,  // none; the seed, the step
    OP_DEPOSIT, // none; the amount, the coordinates
    OP_COMPLEX, // none; the two parts

    // The same, for spectra. lang/spectra.c gives their details.
    OP_MODE,        // axis: the signed number of the mode
    OP_IS_LOW_MODE, // none: whether `dealias` keeps it
    OP_SPECTRUM,    // the axis that is halved; the stored modes, by index
    OP_FFT,         // none; the parts of a grid value
    OP_IFFT,        // axes; the parts of the modes, by index
    OP_ON_MODES,    // axes; a spectral value, which it gives by index

    // Only in kernels.
    OP_PARAMETER, // its place in the row that the host works out
    OP_LOAD,   // array; an index for each of its axes. Beyond the array the value is unspecified.
    OP_STORED, // storage; a value, which it rounds as storing and loading would

    // To an index it rounds down and saturates, and NaN gives 0. Before rounding is fixed, it asks
    // for its operand to be worked out as precisely as an index.
    OP_CONVERT,
    OP_BITS,
    OP_MIX,
    OP_UNIT,  // the top bits of a hash, as a number in [0, 1)
    OP_HALVE, // of an index, rounded down

    OP_NEGATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE, // 1 if it must not become a product with the reciprocal
    OP_MODULO,
    OP_FMA,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_AND,
    OP_OR,
    OP_NOT,
    OP_SELECT,

    // From here on, users call them by name.
    OP_MIN,
    OP_MAX,
    OP_ABS,
    OP_SIGN,
    OP_SQRT,
    OP_FLOOR,
    OP_CEIL,
    OP_ROUND,
    OP_CBRT,
    OP_EXP,
    OP_EXPM1,
    OP_LOG,
    OP_LOG1P,
    OP_LOG10,
    OP_POW,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_ATAN,
    OP_ATAN2,
    OP_SINH,
    OP_COSH,
    OP_TANH,
    OP_ERF,
    OP_COUNT
} Op;

enum { FIRST_NAMED_OP = OP_MIN };

// No index is further from 0 than this after a conversion.
#define INDEX_LIMIT ((int64_t)1 << 52)

typedef struct {
    const char *name;
    int operands;
    int cost; // in additions, roughly
    // The function of the C library that computes it or helps to. The f32 one's name ends in f.
    const char *library_name;
    void (*in_f64)(void);
    void (*in_f32)(void);
} Operator;

extern const Operator OPERATORS[OP_COUNT];

static inline bool op_is_pure(Op op) {
    return op >= OP_STORED;
}

static inline bool op_is_comparison(Op op) {
    return op >= OP_LESS && op <= OP_NOT_EQUAL;
}

static inline bool op_gives_truth(Op op) {
    return op >= OP_LESS && op <= OP_NOT;
}

// The least rounding of an operand can make its value jump, so operands must be exact.
static inline bool op_is_staircase(Op op) {
    return op == OP_FLOOR || op == OP_CEIL || op == OP_ROUND || op == OP_MODULO || op == OP_TABLE;
}

static inline bool type_is_integer(Type type) {
    return type == TYPE_BOOL || type == TYPE_INDEX;
}

static inline bool storage_is_integer(Storage storage) {
    return storage == STORAGE_I32 || storage == STORAGE_U8;
}

static inline bool value_is_true(Type type, Value value) {
    return type_is_integer(type) ? value.integer != 0 : value.real != 0;
}

// Computes a pure operation other than OP_STORED. `operand_type` is that of the first operand.
Value operator_apply(Op op, Type type, Type operand_type, const Value *operands);

// What a load gives after `value` has been stored.
double storage_round(Storage storage, double value);
int storage_bytes(Storage storage);
const char *storage_name(Storage storage);

// Elements are read and written as f64, which holds each of them exactly.
double storage_load(Storage storage, const void *data, int64_t index);
void storage_store(Storage storage, void *data, int64_t index, double value);

#endif
