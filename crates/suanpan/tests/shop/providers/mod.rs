//! Payment providers and carriers, against stand-ins.

/// Runs each of the module's `cases` for each of its `subjects`, as `subject::case`.
macro_rules! contract {
    (subjects: {$($subject:ident: $start:expr,)+} cases: $cases:tt) => {
        $(contract!($subject, $start, $cases);)+
    };
    ($subject:ident, $start:expr, [$($case:ident,)+]) => {
        mod $subject {
            use super::*;
            $(
                #[tokio::test]
                async fn $case() {
                    super::$case($start).await;
                }
            )+
        }
    };
}

mod alipay_traps;
mod carriers;
mod payments;
mod start_up;
mod till;

pub use till::Till;

use crate::*;

/// Starts a sandbox shop that stand-ins can reach.
async fn open(setup: Setup) -> Shop {
    open_with_deadline(setup, 2).await
}

async fn open_with_deadline(setup: Setup, seconds: u8) -> Shop {
    let mut shop = setup.with(&[&format!("--provider-deadline={seconds}")]).lay_out().await;
    let address = format!("--public-url=http://127.0.0.1:{}", shop.http.port);
    shop.processes.iter_mut().for_each(|process| process.args.push(address.clone()));
    shop.start().await;
    shop.log_in().await;
    shop.settings(json!({"daily_points": 0, "shop_name": "茶 A&B/C=1+1 🍵"})).await;
    shop
}

/// Everything that the shop's processes have printed.
fn logs(shop: &Shop) -> String {
    shop.processes.iter().map(Process::output).collect()
}

/// Moves the clock a minute at a time, since a sweep that is running misses the work that comes after it.
async fn in_time<T: PartialEq<W> + std::fmt::Debug, W: std::fmt::Debug>(
    shop: &mut Shop,
    what: &str,
    wanted: W,
    read: impl AsyncFn(&Shop) -> T,
) {
    eventually(what, wanted, async || {
        shop.advance(MINUTE).await;
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        read(shop).await
    })
    .await;
}
