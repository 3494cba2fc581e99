package main

func Example() {
	main()
	// Output: AUC on the hidden edges above 0.7: true
}
