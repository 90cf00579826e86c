#[inline(never)]
fn work(rounds: u64) -> u64 {
    (0..rounds).fold(0, |sum: u64, round| std::hint::black_box(sum.wrapping_mul(31).wrapping_add(round)))
}

fn main() {
    let other = std::thread::spawn(|| work(100_000_000) + 1);
    println!("{}", work(100_000_000) + 1 == other.join().unwrap());
}
