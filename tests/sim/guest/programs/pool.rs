// A pool of threads that take jobs from one channel and answer on another.
use std::sync::{mpsc, Arc, Mutex};
use std::thread;

#[inline(always)]
fn scramble(x: u64) -> u64 {
    (x ^ (x >> 29)).wrapping_mul(0xbf58476d1ce4e5b9)
}

#[inline(never)]
fn grind(job: u64) -> u64 {
    (0..20000).fold(job, |x, i| scramble(x.wrapping_add(i)))
}

fn main() {
    let (offer, jobs) = mpsc::channel::<u64>();
    let (answer, answers) = mpsc::channel();
    let jobs = Arc::new(Mutex::new(jobs));
    for _ in 0..3 {
        let (jobs, answer) = (jobs.clone(), answer.clone());
        thread::spawn(move || loop {
            let job = jobs.lock().unwrap().recv();
            match job {
                Ok(job) => answer.send(grind(job)).unwrap(),
                Err(_) => return,
            }
        });
    }
    (0..12).for_each(|job| offer.send(job).unwrap());
    drop((offer, answer));
    println!("{:x}", answers.iter().fold(0, |all, one| all ^ one));
}
