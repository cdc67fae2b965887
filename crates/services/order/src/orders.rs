//! What members and staff ask of an order.

use contracts::*;
use kernel::Result;
use store::params;

use crate::{
    OrderService, dispatch, rows,
    transition::{self, Actor},
};

#[async_trait]
impl Orders for OrderService {
    async fn get_order(&self, request: OrderRef) -> Result<Order> {
        visible(rows::read(&self.context.store, request.order_no).await?, &request)
    }

    async fn get_order_history(&self, request: OrderRef) -> Result<OrderHistory> {
        self.check_access(&request).await?;
        let sql = "SELECT version, event, status, actor, created_at FROM order_history WHERE order_no = $1
                   ORDER BY version";
        let mut items: Vec<OrderHistoryEntry> =
            self.context.store.all(sql, params![request.order_no]).await?;
        items.iter_mut().for_each(|entry| Actor::hide_login(&mut entry.actor, &request.staff));
        Ok(OrderHistory { items })
    }

    async fn list_member_orders(&self, query: OrderQuery) -> Result<OrderList> {
        let mut select = rows::select();
        select.and("member_id = $", query.member_id);
        select.and_maybe("status = $", query.status.map(|_| query.status().name()));
        rows::page(&self.context.store, select, Window::new(query.cursor, query.limit)?).await
    }

    async fn list_all_orders(&self, query: PageQuery) -> Result<OrderList> {
        rows::page(&self.context.store, rows::select(), Window::new(query.cursor, query.limit)?).await
    }

    async fn get_first_paid_order(&self, member: MemberRef) -> Result<Ref> {
        let sql = "SELECT order_no FROM orders WHERE member_id = $1 AND paid_at IS NOT NULL
                   ORDER BY paid_at, order_no LIMIT 1";
        Ok(Ref { id: self.context.store.optional(sql, params![member.member_id]).await?.unwrap_or(0) })
    }

    async fn cancel_order(&self, request: OrderRef) -> Result<Order> {
        let event = if request.staff.is_some() { OrderEvent::ClosedByStaff } else { OrderEvent::Cancelled };
        self.close_unpaid(self.get_order(request.clone()).await?, event, Some(request)).await
    }

    async fn confirm_receipt(&self, request: OrderRef) -> Result<Order> {
        self.context
            .write(move |tx| async move {
                let mut order = visible(rows::lock(&tx, request.order_no).await?, &request)?;
                transition::apply(&tx, &mut order, OrderEvent::Received, Actor::asking(&request))
                    .await
                    .map(|()| order)
            })
            .await
    }

    async fn announce_again(&self, Since { since_at }: Since) -> Result<Empty> {
        let mut cursor = Some(i64::MAX);
        while cursor.is_some() {
            let mut select = rows::select();
            select.and("updated_at >= $", since_at);
            let page = rows::page(&self.context.store, select, Window::new(cursor, Some(500))?).await?;
            cursor = page.next_cursor;
            self.context.write(move |tx| transition::announce_again(tx, page.items)).await?;
        }
        Ok(Empty {})
    }

    async fn correct_address(&self, correction: AddressCorrection) -> Result<Order> {
        let receiver = Address { id: 0, ..correction.receiver.unwrap_or_default().validated()? };
        self.context
            .write(move |tx| async move {
                let mut order =
                    Order { receiver: Some(receiver), ..rows::lock(&tx, correction.order_no).await? };
                dispatch::check_unclaimed(&tx, order.order_no).await?;
                let staff = Actor::Staff(&correction.staff);
                transition::apply(&tx, &mut order, OrderEvent::AddressCorrected, staff).await.map(|()| order)
            })
            .await
    }
}

impl OrderService {
    pub(crate) async fn check_access(&self, request: &OrderRef) -> Result<()> {
        let sql = "SELECT member_id FROM orders WHERE order_no = $1";
        let owner_id = self.context.store.optional(sql, params![request.order_no]).await?;
        owner_id
            .filter(|owner_id| request.may_see(*owner_id))
            .map(drop)
            .ok_or_else(|| OrderRef::not_found(request.order_no))
    }
}

pub(crate) fn visible(order: Order, request: &OrderRef) -> Result<Order> {
    if request.may_see(order.member_id) { Ok(order) } else { Err(OrderRef::not_found(request.order_no)) }
}
