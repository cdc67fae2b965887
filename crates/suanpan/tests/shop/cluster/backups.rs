//! Backup, restore and copy.

use std::cell::Cell;

use super::*;

/// A shop that has not started, and so has no tables.
async fn empty(shape: Shape, clock_of: &Shop) -> Shop {
    let shop = shaped(shape).lay_out().await;
    std::fs::copy(clock_of.folder().join("clock"), shop.folder().join("clock")).unwrap();
    shop
}

async fn open(shop: &mut Shop) {
    shop.start().await;
    shop.log_in().await;
    // Past the time after which a checkout that the backup caught halfway is given up.
    shop.advance(2 * MINUTE).await;
    shop.balanced().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
async fn a_backup_under_load_is_restored_and_copied_to_postgresql_whole() {
    let shop = shaped(Shape::Sqlite).start().await;
    let image = shop.staff.send("POST", "/images", crate::imports::PICTURE.to_vec()).await.ok();
    let (sku, members) = (shop.sku(1_000, 100_000).await, shop.members(4).await);
    let unpaid = members[0].order(&[(&sku, 1)], 1_000).await;
    let before = members[0].buy(&[(&sku, 1)], 1_000).await;
    let (file, done) = (shop.folder().join("backup.db").display().to_string(), Cell::new(false));
    let buying = join_all(members.iter().map(async |member| {
        while !done.get() {
            member.buy(&[(&sku, 1)], 1_000).await;
        }
    }));
    let backing_up = async {
        let (code, output) = shop.command_meanwhile(&["backup", &file]).await;
        assert_eq!(code, 0, "{output}");
        done.set(true);
    };
    tokio::join!(buying, backing_up);
    assert!(shop.command(&["backup", &file]).1.contains("already exists"));
    assert!(shop.command(&["restore", &file]).1.contains("another server is running"));

    let mut restored = empty(Shape::Sqlite, &shop).await;
    assert_eq!(restored.command(&["restore", &file]).0, 0);
    open(&mut restored).await;
    let mut copied = empty(Shape::Postgres, &shop).await;
    let to = format!("--to={}", copied.database("order").args()[1]);
    assert!(restored.command(&["copy", &to]).1.contains("stop the shop first"));
    restored.kill();
    assert_eq!(restored.command(&["copy", &to]).0, 0);
    assert!(restored.command(&["copy", &to]).1.contains("not empty"));
    open(&mut copied).await;

    // The signing key, the pictures and the waiting messages have come along.
    let member = members[0].at(copied.http.port);
    assert_eq!(member.read(&before).await, members[0].read(&before).await);
    let picture = format!("/images/{}", image.text("id"));
    assert_eq!(copied.http.get(&picture).await.status, 200);
    assert_eq!(copied.http.get(&picture).await.body, shop.http.get(&picture).await.body);
    copied.settings(json!({"order_sweep_seconds": DAY})).await;
    copied.advance(30 * MINUTE).await;
    eventually("the unpaid order", "closed", async || member.status(&unpaid).await).await;
    member.buy(&[(&sku, 1)], 1_000).await;
    copied.balanced().await;

    let (again, mut back) = (format!("{file}.2"), empty(Shape::Sqlite, &copied).await);
    assert_eq!((copied.command(&["backup", &again]).0, back.command(&["restore", &again]).0), (0, 0));
    back.start().await;
    assert_eq!(back.command(&["audit"]).0, 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
async fn a_cursor_outlives_restore_and_copy_unless_it_is_ahead_of_the_backup() {
    let shop = shaped(Shape::Sqlite).start().await;
    let book = shop.book("works").await;
    book.write("A", 1..=3).await;
    let mut erp = book.follow().await;
    book.write("B", 4..=5).await;
    let file = shop.folder().join("backup.db").display().to_string();
    assert_eq!(shop.command(&["backup", &file]).0, 0);
    book.write("LOST", 6..=8).await;
    let ahead = format!("?cursor={}", book.follow().await.cursor);

    let mut restored = empty(Shape::Sqlite, &shop).await;
    assert_eq!(restored.command(&["restore", &file]).0, 0);
    open(&mut restored).await;
    let book = book.at(restored.http.port);
    assert_eq!(book.get(&ahead).await.code(), "unknown_cursor");
    // The book grows to the very position of that cursor, and then past it.
    for (number, ids) in [("C", 6..=8), ("D", 9..=20)] {
        book.write(number, ids).await;
        assert_eq!(book.get(&ahead).await.code(), "unknown_cursor");
    }
    assert_eq!(erp.catch_up(&book).await, 17);

    restored.kill();
    let mut copied = empty(Shape::Postgres, &shop).await;
    assert_eq!(restored.command(&["copy", "--to", &copied.database("records").args()[1]]).0, 0);
    open(&mut copied).await;
    let book = book.at(copied.http.port);
    book.write("A", [1, 21]).await;
    assert_eq!(erp.catch_up(&book).await, 3);
    assert_eq!(erp.records, book.follow().await.records);
    assert_eq!(book.get(&ahead).await.code(), "unknown_cursor");
}

#[tokio::test]
#[ignore = "needs RabbitMQ; scripts/test runs it"]
async fn a_restore_makes_up_for_the_messages_that_were_in_the_broker() {
    let mut shop =
        without_daily_points(Setup { broker: Some(VirtualHost::claim().await), ..shaped(Shape::Sqlite) })
            .await;
    let (sku, member, database) =
        (shop.sku(1_000, 10).await, shop.member().await, shop.database("member").clone());
    database.run("ALTER TABLE member_orders RENAME TO a; ALTER TABLE bus_parked RENAME TO b").await;
    member.buy(&[(&sku, 1)], 1_000).await;
    eventually("the outbox", 0, async || {
        database.count("bus_outbox WHERE topic = 'order.status.changed'").await
    })
    .await;
    shop.kill();
    database.run("ALTER TABLE a RENAME TO member_orders; ALTER TABLE b RENAME TO bus_parked").await;

    let (file, mut restored) =
        (shop.folder().join("backup.db").display().to_string(), empty(Shape::Sqlite, &shop).await);
    assert_eq!((shop.command(&["backup", &file]).0, restored.command(&["restore", &file]).0), (0, 0));
    open(&mut restored).await;
    assert_eq!(member.at(restored.http.port).points().await, 10);
}

#[tokio::test]
async fn a_newer_database_and_a_file_that_is_no_backup_are_refused_untouched() {
    let mut shop = shaped(Shape::Sqlite).start().await;
    shop.processes[0].end(Signal::TERM).await;
    shop.database("order").run("UPDATE store_migrations SET steps = steps + 1 WHERE owner = 'order'").await;
    let (file, target) = (shop.folder().join("data/suanpan.db"), empty(Shape::Sqlite, &shop).await);
    let (before, text) = (std::fs::read(&file).unwrap(), shop.folder().join("clock"));

    for (code, output) in [
        run(&shop.processes[0].args),
        shop.command(&["audit"]),
        target.command(&["restore", file.to_str().unwrap()]),
    ] {
        assert!(code == 2 && output.contains("newer Suanpan"), "{output}");
    }
    assert!(std::fs::read(&file).unwrap() == before);
    let (code, output) = target.command(&["restore", text.to_str().unwrap()]);
    assert!(code == 2 && output.contains("no Suanpan database"), "{output}");
}
