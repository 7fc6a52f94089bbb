// Package weft compiles array programs to SIMD machine code, in pure Go.
//
// Write a function over [Tensor] values, and hand it to [Jit]. On the first call
// with each signature of shapes the function is traced: it runs once on tensors
// that hold no data, and the ops that it applies become a program. That is compiled
// for x86-64 or arm64, and interpreted on other platforms: see [DefaultBackend].
//
// Within the function:
//
//   - [While], [For], [Scan], [Cond] and [Switch] put control flow into the program.
//   - [Vmap] and [PFor] run code written for one example on a whole batch.
//   - [Grad], [JVP], [VJP] and [Jacobian] differentiate.
//   - [Replicate] and [Shard] run code written for one device on many.
//   - A [Quantized] weight takes 8 or 4 bits for each element.
//   - A [Var] keeps state between calls, and a [Key] gives random numbers.
//
// A function may be traced again at any time, so what it captures must not change.
//
// # Other packages
//
// Packages stablehlo, tensorflow and onnx load a [Model], which can be called and
// transformed like a function written in Go. Package aot compiles either ahead of
// time, pjrt runs them on GPUs and TPUs, and mpi on many machines. Package nn has
// layers and optimisers, tensorfile saves and loads trees, and profile times each
// kernel. The manual is in the module's docs folder.
//
// # Trees
//
// Wherever a type parameter appears it may be a Tensor or any nest of structs,
// slices, arrays, maps, pointers and interfaces that holds Tensors and variables. A
// zero Tensor is absent, and stays so. What two pointers share counts once. Other
// leaves, such as ints and strings, are compile-time constants. A Tensor in an
// unexported field is an error, as are funcs, channels and cycles.
//
// # Errors
//
// A mistake while tracing comes back from Call as an [*Error] with the op, the
// operands' shapes and the line of your code. Outside a trace the same value is a
// panic, like an index out of range.
package weft
