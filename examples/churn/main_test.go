//go:build (linux || darwin) && (amd64 || arm64)

package main

// The expected lines are scikit-learn's, as train.py prints them.
func Example() {
	main()
	// Output:
	// free     leaves 0.969
	// business stays  0.135
	// team     leaves 0.806
	// trial    stays  0.498
}
