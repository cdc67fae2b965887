//! A sample printing house's book, and a source that follows it.

use std::net::{Ipv4Addr, SocketAddr};

use contracts::*;
use kernel::Result;

const BOOK: &str = "factory";
const ORDERS: &str = "ID,BianHaoID,KhID,customer.KhName,HpName,YanSe,ShuLiang,JiJiaDW,BeiZhu
1001,KD0001,KH01,示例服饰,120 克四面弹,藏青 12 号,10.00,/段,手感柔软
1002,KD0001,KH01,示例服饰,120 克四面弹,米白 3 号,6.00,/段,
1003,KD0002,KH02,示例家纺,全棉府绸,墨绿 7 号,250.00,/米,先打样
1004,KD0003,KH01,示例服饰,雪纺,绯红 21 号,80.00,/米,
";

pub(super) async fn fill(services: &Directory, mut listener: SocketAddr) -> Result<()> {
    services.record_books().import_book(BookImport { book: BOOK.into(), file: ORDERS.into() }).await?;
    let key = ApiKeyDraft { name: "Demo".into(), book: Some(BOOK.into()), ..ApiKeyDraft::default() };
    if listener.ip().is_unspecified() {
        listener.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let source = PrintingSourceDraft {
        name: Some("示例印染厂 Sample works".into()),
        url: Some(format!("http://{listener}")),
        key: Some(services.api_keys().create_api_key(key).await?.key),
        ..PrintingSourceDraft::default()
    };
    services.printing_sources().save_printing_source(source).await.map(drop)
}
