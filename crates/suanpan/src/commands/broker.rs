//! `suanpan leave-broker`

use anyhow::Result;
use bus::{Broker, Context};
use contracts::Service;
use kernel::Clock;

use crate::{database, options::Storage};

pub async fn leave_broker(storage: &Storage, url: &str) -> Result<()> {
    let (store, broker) =
        (database::open_existing(storage).await?, Broker::new(url, storage.ca_file.clone())?);
    let context =
        Context::new(store.clone(), Clock::System, Default::default(), Service::ALL.into(), None).await?;
    let taken = bus::take_back(&context, &broker).await?;
    store.forget(database::USES_BROKER).await?;
    println!("Messages taken back: {taken}. Start the shop without --broker.");
    Ok(())
}
