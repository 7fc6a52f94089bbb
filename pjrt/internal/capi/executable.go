package capi

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Compile loads a StableHLO module, given as text, with a replica on each of the devices.
// It turns off the flags of XLA that are listed as off.
func (api *API) Compile(c Client, module string, devices []Device, off []string) (Executable, error) {
	type program struct{ code, format span[byte] }
	type arguments struct {
		client     Client
		program    *sized[program]
		options    span[byte]
		executable Executable
	}
	code := span[byte]{unsafe.StringData(module), len(module)}
	args, err := call(api, clientCompile, arguments{
		client: c, program: withSize(program{code, spanOf([]byte("mlir"))}), options: spanOf(compileOptions(devices, off)),
	})
	return args.executable, err
}

// compileOptions encodes XLA's CompileOptionsProto. It has too few fields to be worth linking protobuf for.
func compileOptions(devices []Device, off []string) []byte {
	number := func(field byte, x int) []byte { return binary.AppendUvarint([]byte{field << 3}, uint64(x)) }
	message := func(field byte, parts ...[]byte) []byte {
		body := slices.Concat(parts...)
		return append(binary.AppendUvarint([]byte{field<<3 | 2}, uint64(len(body))), body...)
	}
	const (
		buildOptions, overrides                                = 3, 7
		mapKey, mapValue, boolean                              = 1, 2, 2
		deviceOrdinal, numReplicas, numPartitions, assignment  = 1, 4, 5, 9
		replicaCount, computationCount, computation, deviceIDs = 1, 2, 3, 1
		unset                                                  = -1
	)
	var ids [][]byte
	for _, d := range devices {
		ids = append(ids, number(deviceIDs, int(d.id)))
	}
	options := message(buildOptions,
		number(deviceOrdinal, unset), number(numReplicas, len(devices)), number(numPartitions, 1),
		message(assignment, number(replicaCount, len(devices)), number(computationCount, 1), message(computation, ids...)))
	for _, flag := range off {
		options = append(options, message(overrides, message(mapKey, []byte(flag)), message(mapValue, number(boolean, 0)))...)
	}
	return options
}

// DestroyExecutable unloads e.
func (api *API) DestroyExecutable(e Executable) { destroy(api, loadedDestroy, e) }

// ScratchBytes is the memory that a run of e needs on each device, beyond its arguments
// and results. It is 0 if the plugin does not say.
func (api *API) ScratchBytes(e Executable) int {
	compiled, err := ask[uintptr](api, loadedExecutable, e)
	if err != nil {
		return 0
	}
	defer destroy(api, executableDestroy, compiled)
	type sizes struct {
		_       [4]int64 // of the code, the arguments, the results, and what those share
		scratch int64
	}
	stats, _ := ask[sizes](api, executableMemoryStats, compiled)
	return int(stats.scratch)
}

// Execute starts e. Its arguments and results are listed by device, as are the events of its end.
func (api *API) Execute(e Executable, inputs [][]Buffer, numResults int) ([][]Buffer, []Event, error) {
	type arguments struct {
		executable          Executable
		options             *sized[[12]uint64] // all defaults
		inputs              **Buffer
		numDevices, numArgs int
		results             **Buffer
		done                *Event
		_                   uintptr // the device: none, so those that it was compiled for
	}
	n := len(inputs)
	lists, results, done := make([]*Buffer, 2*n), make([][]Buffer, n), make([]Event, n)
	for d := range n {
		results[d] = make([]Buffer, numResults)
		lists[d], lists[n+d] = unsafe.SliceData(inputs[d]), unsafe.SliceData(results[d])
	}
	_, err := call(api, loadedExecute, arguments{
		executable: e, options: withSize([12]uint64{}),
		inputs: &lists[0], numDevices: n, numArgs: len(inputs[0]), results: &lists[n], done: &done[0],
	})
	if err != nil {
		return nil, nil, err
	}
	return results, done, nil
}
