// Package bench measures how weft's costs scale. It holds only benchmarks:
//
//	go test ./bench -bench .
//
// Each compares cases of one program, so its metrics mean the same on any
// machine. The Python scripts beside it compare weft with its peers: see README.md.
package bench
