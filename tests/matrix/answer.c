// The client of the Rust shared library.
int answer(void);

int main(void) {
    return answer();
}
