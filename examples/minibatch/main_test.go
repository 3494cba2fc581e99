package main

func Example() {
	main()
	// Output: test accuracy above 0.7: true
}
