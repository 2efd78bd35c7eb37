//! Skips some bytes, whether or not they exist, and reads the rest. Usage: skip TEXT COUNT...

fn main() {
    let text = std::env::args().nth(1).unwrap();
    let mut reader = untrusted::Reader::new(untrusted::Input::from(text.as_bytes()));
    for count in std::env::args().skip(2) {
        let _ = reader.skip(count.parse().unwrap());
    }
    println!("CHECKED {} left", reader.skip_to_end().len());
}
