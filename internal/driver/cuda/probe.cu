// probe does nothing. That it loads shows that the driver can use our images on a card.
extern "C" __global__ void probe(int) {}
