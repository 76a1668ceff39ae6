use partiscore_core::count::count;
use partiscore_core::exec::simd::Level;
use partiscore_core::keys::{Key, Keys};
use partiscore_core::{Error, Runner, Watch};

/// More items than could ever be counted.
struct Endless(Key);

impl Keys for Endless {
    fn len(&self) -> usize {
        1 << 50
    }

    fn fill(&self, _: usize, keys: &mut [Key], _: Level) {
        keys.iter_mut().zip(0..).for_each(|(key, index)| *key = index % 3 * self.0);
    }
}

#[test]
fn a_watch_stops_every_thread_of_either_method() {
    for (threads, step) in [(1, 1), (4, 1), (1, 1 << 32), (4, 1 << 32)] {
        let watch = Watch::new(&|| true);
        let runner = Runner::new(threads).watched_by(&watch);
        let column = Endless(step);
        assert_eq!(count(&column, &column, None, runner).err(), Some(Error::Interrupted));
    }
}
