// Package abi is the agreement between generated code and the driver that runs
// it. It imports nothing, so that a driver need not link the compiler.
//
// Generated code is a coroutine. All its state is in a frame that the driver
// owns; it never moves the stack pointer. It returns to the driver with a
// request, and goes on when the driver enters it again at Resume.
package abi

// The words at the start of a frame, as indices of 8-byte slots. Packages that were compiled
// ahead of time depend on Resume to Table, and on the requests, so those never change.
const (
	Resume  = iota // the address at which to enter
	Request        // why the code returned
	Subject        // the kernel or host call that the request is about
	Fuel           // instructions left before the code next returns with Poll
	Link           // where a kernel jumps when it is done
	Paused         // where code that returned with Poll goes on
	Scratch        // the address of this thread's scratch memory
	Begin          // the first unit of work for a kernel to do
	End            // and the one after its last
	Arena          // the address of the call's temporaries
	Table          // the address of a list of addresses: parameters, results, constants

	// Temp is 256 bytes for use within one instruction.
	Temp = 16
	// Saved holds the registers during a Poll: 16 words for integers and 256 for vectors, or another split.
	Saved = Temp + 32
	// Args is the first of the addresses that a kernel or host call is given. Spill slots follow them.
	Args = Saved + 16 + 256
)

// The requests.
const (
	Done     = iota // the program, or a kernel that the driver started, has ended
	Poll            // the fuel has run out: let the driver's runtime work, and check for cancellation
	Parallel        // run units Begin to End of kernel Subject, with Args, on any threads
	Host            // make host call Subject with Args
)

// FullTank is the fuel for about a tenth of a millisecond.
const FullTank = 1 << 20

// Artifact is a compiled program. It holds no address, so it can be mapped anywhere or written to a file.
type Artifact struct {
	// Code holds instructions and the constants that they use.
	Code []byte
	// Main and Exit are offsets in Code: where a call starts, and the Link that ends in Done.
	Main, Exit int
	Kernels    []Kernel
	// The sizes of the memory that the driver supplies, aligned to 64 bytes:
	// a frame and scratch for each thread, and an arena for each call.
	FrameBytes, ScratchBytes, ArenaBytes int
}

// Kernel is a function whose units of work are independent.
type Kernel struct {
	Entry int // an offset in Code
	Args  int
	Grain int // the fewest units that are worth handing to a thread
	// ScratchBytes is the part of the program's that this kernel needs. A thread that joins in
	// a request zeroes the first word; the kernel notes there what it has left in the rest.
	ScratchBytes int
}
