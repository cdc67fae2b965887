//! Mail to members, in Chinese and English. It has a topic of its own, so a slow mail server delays nothing else.

use bus::Prune;
use contracts::*;
use kernel::{Result, text, time::DAY};
use store::params;

use crate::MemberService;

pub(crate) const OLD_MARKS: Prune = Prune {
    name: "mail-marks",
    keep_for: 30 * DAY,
    delete: "DELETE FROM member_mails WHERE id IN (SELECT id FROM member_mails WHERE id < $1 LIMIT $2)",
};

fn mail_about(changed: OrderChanged) -> Option<(i64, Mail)> {
    let (event, order) = (changed.event(), changed.order?);
    let (kind, amount) = match event {
        OrderEvent::Paid => (MailKind::Paid, order.payable),
        OrderEvent::Shipped => (MailKind::Shipped, 0),
        OrderEvent::PartlyRefunded | OrderEvent::FullyRefunded => (MailKind::Refunded, order.refunded),
        _ => return None,
    };
    let Order { version, buyer: login, order_no, tracking_no, .. } = order;
    login
        .contains('@')
        .then(|| (version, Mail { mail_id: 0, kind: kind.into(), login, order_no, amount, tracking_no }))
}

impl MemberService {
    pub(crate) async fn queue_order_mail(self, changes: Vec<OrderChanged>) -> Result<()> {
        let mut mails: Vec<_> =
            changes.into_iter().filter(|_| self.mailer.is_some()).filter_map(mail_about).collect();
        if mails.is_empty() {
            return Ok(());
        }
        mails.sort_by_key(|(version, mail)| (mail.order_no, *version));
        self.context
            .write(move |tx| async move {
                for (version, mail) in mails {
                    let mail = Mail { mail_id: tx.next_id(), ..mail };
                    let sql = "INSERT INTO member_mails (id, order_no, version) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
                    if tx.changed(sql, params![mail.mail_id, mail.order_no, version]).await? {
                        tx.publish(&mail).await?;
                    }
                }
                Ok(())
            })
            .await
    }

    pub(crate) async fn send_mail(self, mail: Mail) -> Result<()> {
        let Some(mailer) = &self.mailer else { return Ok(()) };
        let settings = self.context.services.settings().await?;
        let (no, amount, parcel) =
            (mail.order_no, settings.money()?.display(mail.amount), mail.tracking_no());
        let mut url = format!("{}/orders/{no}", self.public_url);
        let (subject, body) = match mail.kind() {
            MailKind::Paid => (
                text!("Payment received", "支付成功"),
                text!(
                    "We have received {amount} for order {no}. Thank you.",
                    "订单 {no} 已支付 {amount}，感谢惠顾。"
                ),
            ),
            MailKind::Shipped => (
                text!("Your order has shipped", "订单已发货"),
                text!(
                    "Order {no} is on its way. Tracking number: {parcel}",
                    "订单 {no} 已发货，运单号：{parcel}"
                ),
            ),
            MailKind::Refunded => (
                text!("Refund made", "退款成功"),
                text!("Refunds for order {no} now come to {amount}.", "订单 {no} 累计已退款 {amount}。"),
            ),
            MailKind::PasswordReset => {
                let sql = "SELECT id FROM members WHERE login = $1 AND NOT disabled";
                let Some(member_id) = self.context.store.optional(sql, params![&mail.login]).await? else {
                    return Ok(());
                };
                // Made only now, so that no stored message holds it.
                url = self.issue_reset_link(MemberRef { member_id }).await?.url;
                (
                    text!("Choose a new password", "重置密码"),
                    text!(
                        "The link works once, for an hour. If you did not ask for it, ignore this mail.",
                        "链接一小时内有效，只能使用一次。如非本人操作，请忽略本邮件。"
                    ),
                )
            }
        };
        let subject = format!("[{}] {} · {}", settings.shop_name, subject.zh, subject.en);
        mailer.send(mail.mail_id, &mail.login, subject, format!("{}\n{}\n\n{url}\n", body.zh, body.en)).await
    }
}
